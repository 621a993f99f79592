import { filesReadIn } from '../../scripts/plans.ts';

export const filesRead = async (lake, query) => filesReadIn(JSON.stringify(await lake.query(`EXPLAIN ${query}`)));
