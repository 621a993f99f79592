import { type Options, option, optionTypes } from '../../types/options.ts';

export const trackingOptions = {
  rowTracking: option(optionTypes.boolean, {
    key: 'row-tracking.enabled',
    default: 'false',
    immutable: true,
    description: 'Gives each row of an append table [an id](../store/row-tracking.md) that it keeps for life.',
  }),
  dataEvolution: option(optionTypes.boolean, {
    key: 'data-evolution.enabled',
    default: 'false',
    immutable: true,
    description: "Lets a row's columns lie in several files, so that an UPDATE writes only the columns that it sets.",
  }),
  vectorFormat: option(optionTypes.text, {
    key: 'vector.file.format',
    immutable: true,
    description: 'With data evolution, keeps VECTOR columns in files of their own, of this format.',
  }),
  vectorFileSize: option(optionTypes.size, {
    key: 'vector.target-file-size',
    description: "About how large those files grow; by default 'target-file-size'.",
  }),
};

type WithOptions = { readonly options: Options };

export const tracksRows = ({ options }: WithOptions): boolean => trackingOptions.rowTracking.read(options);

export const splitsColumns = ({ options }: WithOptions): boolean => trackingOptions.dataEvolution.read(options);
