import { fileFormat } from '../../src/files/formats.ts';
import { testFormat } from '../support/columns.ts';

const mosaic = fileFormat('mosaic');

testFormat(mosaic, [{ 'mosaic.num-buckets': '4' }, {}, { 'mosaic.num-buckets': '1' }]);
