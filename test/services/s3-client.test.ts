import { describe } from 'node:test';
import { openClient } from '../../src/storage/remote/clients.ts';
import { systemEnvironment } from '../../src/types/environment.ts';
import { remoteContract } from '../support/remote-contract.ts';
import { needsS3, sharedS3 } from '../support/s3.ts';

describe('the S3 client', needsS3, () => {
  const s3 = sharedS3();
  remoteContract(async () => {
    const root = s3.freshFolder();
    return { root, client: await openClient(root, async () => s3.options, systemEnvironment) };
  });
});
