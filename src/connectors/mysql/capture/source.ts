// MySQL as a source of change capture.
import type { Reader } from '../../../sql/streams.ts';
import type { Options } from '../../../types/options.ts';
import type { CaptureBatch, CaptureRequest, CaptureSource } from '../../capture.ts';
import type { ConnectorContext } from '../../connector.ts';
import { checkBinlogSettings, checkTables, checkTimeZone } from '../checks.ts';
import { CharacterSets } from '../columns/character-sets.ts';
import { EpochKeys } from '../columns/epoch-keys.ts';
import { Spool } from '../columns/spool.ts';
import { checkMysqlOptions, startsWithCopy, typeMapping } from '../options.ts';
import { connectionSettings } from '../wire/settings.ts';
import { Bell } from './bell.ts';
import { checkMetadataList, MYSQL_METADATA } from './metadata.ts';
import { Pump } from './pump.ts';
import { connectionGroup, MysqlReader } from './reader.ts';
import { Server } from './server.ts';
import type { Setup } from './setup.ts';
import { checkStartOptions, openingPosition, presentTables } from './start.ts';
import { Tallies } from './tallies.ts';

export function mysqlCapture(options: Options, { environment }: Pick<ConnectorContext, 'environment'>): CaptureSource {
  checkMysqlOptions(options);
  checkStartOptions(options);
  checkMetadataList(options);
  const settings = connectionSettings(options);
  return {
    metadata: MYSQL_METADATA,
    copies: () => startsWithCopy(options),
    async open(request: CaptureRequest): Promise<Reader<CaptureBatch>> {
      const { lifetime, notice } = request.job;
      const characterSets = new CharacterSets(settings, lifetime.signal);
      const said = new Set<string>();
      return openReader({
        options,
        settings,
        mapping: typeMapping(options),
        request,
        environment,
        characterSets,
        spool: await Spool.open(lifetime, characterSets),
        bell: new Bell(),
        tallies: new Tallies(),
        epochKeys: new EpochKeys(),
        warn(message) {
          if (!said.has(message)) notice('warning', message);
          said.add(message);
        },
      });
    },
  };
}

async function openReader(setup: Setup): Promise<Reader<CaptureBatch>> {
  const { lifetime } = setup.request.job;
  const group = connectionGroup();
  lifetime.signal.addEventListener('abort', () => group.abort());
  lifetime.defer(() => group.abort());
  const server = await Server.connect(setup, group.signal);
  await checkBinlogSettings(server);
  await checkTimeZone(setup, server);
  const present = await presentTables(setup, server);
  const position = await openingPosition(setup, server, present);
  await checkTables(server, present, [...position.copies, ...position.newcomers]);
  setup.tallies.restore(position.tallies);
  setup.epochKeys.seen = position.epochKeys ?? [];
  const reader = new MysqlReader(setup, position, await Pump.start(setup, server, position), group);
  lifetime.defer(() => reader.close());
  return reader;
}
