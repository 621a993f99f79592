import type { JsonObject } from '../../format/json.ts';
import { requireSafeName } from '../../storage/names.ts';
import { unsupported } from '../../types/errors.ts';
import type { View } from '../catalog.ts';
import type { Documents } from '../documents.ts';
import { databaseRoute, objectRoute, type RestApi, type Route, unless } from './api.ts';
import { identifierOf } from './protocol/names.ts';
import { decodeView, encodeView } from './protocol/views.ts';

/** The views of one database, which other engines share. */
export class RestViews implements Documents<View> {
  constructor(
    private readonly api: RestApi,
    private readonly database: string,
  ) {}

  names(): Promise<string[]> {
    return unless(404, this.api.list([...databaseRoute(this.database), 'views'], 'views'), []);
  }

  async find(name: string): Promise<View | undefined> {
    if (name.includes('$')) return undefined;
    const read = (json: JsonObject): View => decodeView(json.object('schema'), this.database);
    return unless(404, this.api.get(this.route(name), read), undefined);
  }

  create(name: string, view: View): Promise<boolean> {
    return this.post(this.request(name, view));
  }

  /** The protocol cannot change a view's columns, so the view is dropped and made again. */
  async replace(name: string, view: View): Promise<void> {
    const [request, old] = [this.request(name, view), await this.find(name)];
    try {
      do await this.delete(name);
      while (!(await this.post(request)) && (await this.find(name)));
    } catch (error) {
      if (old) await Promise.allSettled([this.create(name, old)]);
      throw error;
    }
  }

  delete(name: string): Promise<boolean> {
    return unless(404, this.api.delete(this.route(name)), false);
  }

  private request(name: string, view: View): object {
    const { database } = this;
    if (!view.fields)
      throw unsupported('a view in a REST catalog with a column of type NULL or INTERVAL', {
        remedy: 'CAST that column, for example to STRING',
      });
    const identifier = identifierOf({ database, name: requireSafeName(name, 'view') });
    return { identifier, schema: encodeView(view, view.fields, database) };
  }

  private post(request: object): Promise<boolean> {
    return unless(409, this.api.post([...databaseRoute(this.database), 'views'], request), false);
  }

  private route(name: string): Route {
    return objectRoute('view', { database: this.database, name });
  }
}
