import { LochanError } from '../../../types/errors.ts';
import { formDecode } from '../address.ts';
import type { ListedFile } from '../client.ts';
import { childrenOf, textOf } from '../xml.ts';
import type { Bucket } from './bucket.ts';

/** Names are relative to the prefix. That of a folder's marker is empty, or ends in a slash. */
export interface Page {
  readonly objects: readonly ListedFile[];
  readonly folders: readonly string[];
}

export interface Listing {
  readonly action: string;
  readonly prefix: string;
  readonly deep: boolean;
  readonly pageSize?: number | undefined;
}

const PAGE_SIZE = 1000;

/** A page may be short or empty without being the last. */
export async function* listPages(bucket: Bucket, { action, prefix, deep, pageSize }: Listing): AsyncGenerator<Page> {
  const query: Record<string, string> = {
    'list-type': '2',
    'encoding-type': 'url',
    'max-keys': String(Math.min(pageSize ?? PAGE_SIZE, PAGE_SIZE)),
    ...(prefix === '' ? {} : { prefix }),
    ...(deep ? {} : { delimiter: '/' }),
  };
  for (;;) {
    const { document } = await bucket.send({ action, method: 'GET', key: '', query, expects: 'ListBucketResult' });
    const decode = textOf(document, 'EncodingType') === 'url' ? formDecode : (text = ''): string => text;
    yield {
      objects: childrenOf(document, 'Contents').map((object) => ({
        name: decode(textOf(object, 'Key')).slice(prefix.length),
        size: Number(textOf(object, 'Size')),
        modified: Date.parse(textOf(object, 'LastModified') ?? ''),
      })),
      folders: childrenOf(document, 'CommonPrefixes').map((folder) =>
        decode(textOf(folder, 'Prefix')).slice(prefix.length, -1),
      ),
    };
    if (textOf(document, 'IsTruncated') !== 'true') return;
    const written = textOf(document, 'NextContinuationToken');
    const token = bucket.dialect.encodesContinuationToken ? decode(written) : written;
    if (!token || token === query['continuation-token']) {
      throw new LochanError(
        'unavailable',
        `cannot ${action}: the store cuts the listing short, and offers no next page`,
      );
    }
    query['continuation-token'] = token;
  }
}
