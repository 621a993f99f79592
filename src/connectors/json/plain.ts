import { invalid } from '../../types/errors.ts';
import { option, optionTypes } from '../../types/options.ts';
import { type JsonFormat, sharedOptions } from './format.ts';

const jsonOptions = {
  ...sharedOptions('json'),
  requireKeys: option(optionTypes.boolean, {
    key: 'json.fail-on-missing-field',
    default: 'false',
    description: 'A missing key is an error, not NULL.',
  }),
};

export const plainJson: JsonFormat = {
  name: 'json',
  options: jsonOptions,
  requiresKeys(options) {
    const { lenient, requireKeys } = jsonOptions;
    if (lenient.read(options) && requireKeys.read(options)) {
      throw invalid(`'${lenient.key}' and '${requireKeys.key}' exclude each other`);
    }
    return requireKeys.read(options);
  },
  wrap: (row) => row,
};
