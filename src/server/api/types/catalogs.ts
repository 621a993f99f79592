import type { Options } from './common.ts';

export interface CatalogSummary {
  readonly name: string;
  /** `paimon`, `mysql`, `kafka` or `generic_in_memory`; empty if its definition is damaged. */
  readonly type: string;
  /** Of a Paimon catalog. */
  readonly metastore?: string | undefined;
  readonly comment?: string | undefined;
  /** It cannot be deleted. */
  readonly builtIn: boolean;
  /** With their secrets masked. */
  readonly options: Options;
}

/** One kind of catalog, as a form. */
export interface CatalogForm {
  readonly id: string;
  readonly title: string;
  /** The options that make a catalog of this kind. Those of the fields are added to them. */
  readonly fixed: Options;
  readonly fields: readonly CatalogField[];
}

export interface CatalogField {
  /** The option's. */
  readonly key: string;
  readonly description: string;
  readonly required: boolean;
  readonly secret: boolean;
  /** The default, or an example. */
  readonly placeholder?: string | undefined;
  readonly choices?: readonly string[] | undefined;
}

export interface CatalogRequest {
  readonly name: string;
  readonly options: Options;
  readonly comment?: string | undefined;
}

/** A connection that fails is answered with an error. */
export interface ConnectionTest {
  readonly databases: readonly string[];
}

export interface TableSummary {
  readonly name: string;
  readonly kind: 'table' | 'view';
}

export type CatalogRoutes = {
  'GET /api/catalog-forms': { answer: readonly CatalogForm[] };
  'POST /api/catalog-tests': { body: Pick<CatalogRequest, 'options'>; answer: ConnectionTest };
  'GET /api/catalogs': { answer: readonly CatalogSummary[] };
  'POST /api/catalogs': { body: CatalogRequest; answer: CatalogSummary };
  'DELETE /api/catalogs/:catalog': object;
  'GET /api/catalogs/:catalog/databases': { answer: readonly string[] };
  'GET /api/catalogs/:catalog/databases/:database/tables': { answer: readonly TableSummary[] };
};
