import { option, optionTypes } from '../../types/options.ts';

export const blobOptions = {
  asDescriptor: option(optionTypes.boolean, {
    key: 'blob-as-descriptor',
    default: 'false',
    description:
      'Reads give the [descriptor](../store/blobs.md#descriptors) of a blob in place of its bytes, and writes copy any file that a descriptor names.',
  }),
  fields: option(optionTypes.names, {
    key: 'blob-field',
    description: 'BYTES columns that are to be BLOB, as in Flink, which has no such type.',
  }),
  fileSize: option(optionTypes.size, {
    key: 'blob.target-file-size',
    description: "About how large blob files grow; by default 'target-file-size'. A blob is never split.",
  }),
};
