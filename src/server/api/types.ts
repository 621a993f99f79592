// The HTTP API's requests and answers, as docs/operate/http-api.md describes them. The console imports these files, so they import
// nothing else. Times are milliseconds since 1970, and each name in a path is URL-encoded.
import type { CatalogRoutes } from './types/catalogs.ts';
import type { ServerRoutes } from './types/common.ts';
import type { JobRoutes } from './types/jobs.ts';
import type { SqlRoutes } from './types/sql.ts';
import type { TableRoutes } from './types/tables.ts';

export type * from './types/catalogs.ts';
export type * from './types/common.ts';
export type * from './types/jobs.ts';
export type * from './types/sql.ts';
export type * from './types/tables.ts';

/** Every route under /api. One without an `answer` gives 204. */
export type Routes = ServerRoutes & CatalogRoutes & TableRoutes & SqlRoutes & JobRoutes;
