import { type Option, type Options, type OptionType, option, optionTypes } from '../../../types/options.ts';
import { DEFAULT_NETWORK, type NetworkSettings } from './service.ts';

const { integer, duration } = optionTypes;

type NetworkOptions = { readonly [Setting in keyof NetworkSettings]: Option<number> };

/** Node's timers hold 31 bits. */
const timeout: OptionType<number> = {
  expected: "a duration such as '30 s', above 0 and up to 24 days",
  parse: (text) => [duration.parse(text)].find((millis = 0) => millis >= 1 && millis < 2 ** 31),
};

/** The options that every service has. `names` gives each its key, and then its aliases. */
export function networkOptions(names: Record<keyof NetworkSettings, readonly string[]>): NetworkOptions {
  const declare = (setting: keyof NetworkSettings, type: OptionType<number>, description: string): Option<number> => {
    const [key, ...aliases] = names[setting];
    const value = DEFAULT_NETWORK[setting];
    return option(type, {
      key: key!,
      aliases,
      default: type === timeout ? `${value / 1000} s` : `${value}`,
      description,
    });
  };
  return {
    connections: declare('connections', integer(1), 'The most requests at once.'),
    retries: declare('retries', integer(0), 'How often a request is repeated after a passing fault.'),
    connectMillis: declare('connectMillis', timeout, 'How long to wait for a connection.'),
    idleMillis: declare('idleMillis', timeout, 'How long a request may go without a byte moving.'),
  };
}

export function networkSettings(declared: NetworkOptions, options: Options): NetworkSettings {
  return {
    connections: declared.connections.read(options),
    retries: declared.retries.read(options),
    connectMillis: declared.connectMillis.read(options),
    idleMillis: declared.idleMillis.read(options),
  };
}
