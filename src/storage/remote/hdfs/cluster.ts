// Finds a cluster's name nodes, from the location, the options and Hadoop's own configuration files.

import { readFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { invalid, messageOf } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import { type Address, addressOf, originOf } from '../address.ts';
import { networkSettings } from '../http/network-options.ts';
import type { NetworkSettings } from '../http/service.ts';
import { childrenOf, parseDocument, textOf } from '../xml.ts';
import { hdfsOptions } from './options.ts';

export interface Cluster {
  /** One of them is active. */
  readonly nameNodes: readonly URL[];
  /** The query parameter that says who asks. */
  readonly identity: { readonly 'user.name': string } | { readonly delegation: string };
  readonly network: NetworkSettings;
}

export async function findCluster(address: Address, declared: Options): Promise<Cluster> {
  const bare = Object.entries(declared).map(([key, value]) => [key.replace(/^hadoop\./, ''), value]);
  const given: Options = { ...Object.fromEntries(bare), ...declared };
  const options = { ...(await siteOptions(given)), ...given };
  const delegation = hdfsOptions.delegationToken.read(options);
  const user = (): string => hdfsOptions.user.read(options) || process.env.HADOOP_USER_NAME || userInfo().username;
  return {
    nameNodes: nameNodesOf(address, options, given),
    identity: delegation ? { delegation } : { 'user.name': user() },
    network: networkSettings(hdfsOptions, options),
  };
}

function nameNodesOf({ scheme, authority }: Address, options: Options, given: Options): URL[] {
  const defaultLocation = hdfsOptions.defaultFileSystem.read(options) ?? '';
  const defaultService = /^hdfs:\/\//i.test(defaultLocation) ? addressOf(defaultLocation).authority : undefined;
  const service = authority || defaultService;
  if (!service)
    throw invalid(`a location at ${scheme}:// needs a host, or the option '${hdfsOptions.defaultFileSystem.key}'`);

  const secure = scheme === 'hdfs' ? hdfsOptions.httpPolicy.read(options) === 'HTTPS_ONLY' : scheme === 'swebhdfs';
  const declared = secure ? hdfsOptions.httpsAddress : hdfsOptions.httpAddress;
  const parse = (text: string): URL => originOf(text, declared.key, secure);
  const members = hdfsOptions.nameNodes.read(options, service);
  if (members?.length) {
    return members.map((member) => {
      const key = `${declared.key}.${service}.${member}`;
      if (!options[key]) throw invalid(`the name service '${service}' needs the option '${key}'`);
      return parse(options[key]);
    });
  }

  const host = service.replace(/:\d+$/, '');
  if (scheme !== 'hdfs' && host !== service) return [parse(service)];
  // The files' plain address is that of their own cluster, which need not be this one.
  const isDefault = host === defaultService?.replace(/:\d+$/, '');
  const ofService = options[`${declared.key}.${service}`];
  const addresses = declared.read(given) ?? (ofService ? [ofService] : isDefault ? declared.read(options) : undefined);
  const chosen = addresses?.length ? addresses : [`${host}:${secure ? 9871 : 9870}`];
  return chosen.map((text) => parse(text.replace(/^0\.0\.0\.0(?=:)/, () => host)));
}

async function siteOptions(given: Options): Promise<Options> {
  const { HADOOP_CONF_DIR, HADOOP_HOME } = process.env;
  const named = hdfsOptions.configurationFolder.read(given);
  const folder = named || HADOOP_CONF_DIR || (HADOOP_HOME && join(HADOOP_HOME, 'etc/hadoop'));
  if (!folder) return {};
  const files = await Promise.all(['core-site.xml', 'hdfs-site.xml'].map((name) => propertiesIn(join(folder, name))));
  if (named && files.every((properties) => properties === undefined)) {
    throw invalid(
      `'${hdfsOptions.configurationFolder.key}' names ${named}, which has no core-site.xml or hdfs-site.xml`,
    );
  }
  const properties = new Map(files.flatMap((entries) => entries ?? []));
  const expand = (value: string): string =>
    value.replace(/\$\{([^}]+)}/g, (whole, name) => properties.get(name) ?? whole);
  return Object.fromEntries([...properties].map(([name, value]) => [name, expand(value)]));
}

async function propertiesIn(file: string): Promise<[name: string, value: string][] | undefined> {
  const bytes = await readFile(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw invalid(`cannot read Hadoop's configuration: ${messageOf(error)}`);
  });
  if (!bytes) return undefined;
  const root = parseDocument(bytes);
  if (root?.name !== 'configuration') throw invalid(`${file} is not a configuration file of Hadoop`);
  return childrenOf(root, 'property').flatMap((property): [string, string][] => {
    const [name, value] = [textOf(property, 'name')?.trim(), textOf(property, 'value')?.trim()];
    return name && value ? [[name, value]] : [];
  });
}
