// The credentials that this machine has by itself: those of its variables, its profiles and its role in a cloud.
import { forbidden } from '../types/errors.ts';
import { type Options, option, optionTypes } from '../types/options.ts';

export const machineCredentials = option(optionTypes.boolean, {
  key: 'security.machine-credentials',
  default: 'true',
  description:
    "Whether the machine's own cloud credentials may stand in for keys. A server turns it off for its clients.",
});

/** Asked before such credentials are looked up. `keys` are the options that would serve instead. */
export function requireMachineCredentials(options: Options, ...keys: readonly { readonly key: string }[]): void {
  if (machineCredentials.read(options)) return;
  throw forbidden(
    `this machine's own cloud credentials may not be used here; set ${keys.map(({ key }) => `'${key}'`).join(' and ')}, or create the catalog with 'lochan sql' on the server, or start the server with --allow-path for the location`,
  );
}
