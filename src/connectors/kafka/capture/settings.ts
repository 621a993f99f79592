import { type OptionGroup, type Options, option, optionTypes } from '../../../types/options.ts';
import { checkOptionsOf } from '../../known-options.ts';
import { withoutProperties } from '../client/properties.ts';
import { formatNamed, formatOptions } from '../layout.ts';
import { checkBounds, fromEarliest, scanOptions, type TopicChoice } from '../options.ts';
import { DIALECTS, type Dialect } from './dialects.ts';

export const kafkaCaptureOptions = {
  format: option(optionTypes.text, {
    key: 'value.format',
    aliases: ['format'],
    description: `One of ${[...DIALECTS.keys()].join(', ')}. The default is debezium-json for a pipeline, and json for a catalog.`,
  }),
};

/** The database of a table that is named after its topic. */
export const TOPICS_DATABASE = 'kafka';

export interface CaptureSettings {
  readonly options: Options;
  readonly dialect: Dialect;
  /** The format's own. */
  readonly formatOptions: Options;
  /** If set, each topic is one table in this database, whatever its messages say. */
  readonly database?: string | undefined;
  readonly topics: TopicChoice;
}

/** Checks the options. `more` declares those that only this owner takes. */
export function captureSettings(
  given: Options,
  owner: string,
  defaultFormat: string,
  more: OptionGroup,
): Omit<CaptureSettings, 'topics'> {
  const options = fromEarliest(given);
  const dialect = formatNamed(kafkaCaptureOptions.format.read(options) ?? defaultFormat, DIALECTS);
  const [declared, values] = formatOptions(dialect.format.options, options, ['', 'value.']);
  checkOptionsOf(owner, withoutProperties(options, owner), [kafkaCaptureOptions, scanOptions, declared, more]);
  checkBounds(options);
  return { options, dialect, formatOptions: values };
}
