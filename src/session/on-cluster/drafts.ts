// The catalogs as a rehearsed script would leave them, and how far they can be trusted. What it creates is kept aside on
// this machine, and what it drops is only hidden.
import type { Catalogs } from '../../catalog/catalogs.ts';
import type { StandIns } from '../../cluster/stand-ins.ts';
import type { Work } from '../../engine/work.ts';
import type { Submission } from '../../jobs/hand-over.ts';
import type { Statement } from '../../sql/parse/ast.ts';
import type { Table } from '../../table/table.ts';
import { overriding } from '../access/overriding.ts';
import { draftCatalogs } from '../draft-catalogs.ts';
import type { ScriptRun } from '../run.ts';
import { nameText, type Session } from '../session.ts';

export interface RehearsedScript extends ScriptRun {
  readonly drafts: Drafts;
  /** Takes the place of running a query or an INSERT. */
  plan(submission: Submission): void;
}

export const isRehearsed = (script: ScriptRun): script is RehearsedScript => script.rehearsal === true;

export class Drafts {
  readonly catalogs: Catalogs;
  private readonly folders: string[] = [];
  private readonly dropped = new Set<string>();
  /** The last parts of the names whose objects a statement that was left out would have changed. */
  private readonly changed = new Set<string>();
  private allChanged = false;
  private usesChanged = false;

  constructor(
    { catalogs, connection }: Session,
    work: Work,
    readonly standIns: StandIns,
  ) {
    const get: Catalogs['get'] = async (name) => {
      const catalog = await catalogs.get(name);
      return overriding(catalog, {
        findTable: async (id) =>
          this.dropped.has(nameText({ ...id, catalog: name })) ? undefined : catalog.findTable(id),
      });
    };
    const scratchPath = async (): Promise<string> => {
      const folder = await work.scratchPath();
      this.folders.push(folder);
      return folder;
    };
    this.catalogs = draftCatalogs(
      overriding(catalogs, { get }),
      connection.catalogs,
      overriding(work, { scratchPath }),
    );
  }

  /** The real run may show the statement in hand other tables. */
  get isInDoubt(): boolean {
    return this.allChanged || this.usesChanged;
  }

  holds({ path }: Table): boolean {
    return this.folders.some((folder) => path.startsWith(`${folder}/`));
  }

  beginStatement(): void {
    this.usesChanged = false;
  }

  use(name: string): void {
    this.usesChanged ||= this.changed.has(name.split('$')[0]!);
  }

  doubt(): void {
    this.usesChanged = true;
  }

  leaveOut(session: Session, statement: Statement): void {
    const { kind } = statement;
    if (kind === 'dropTable' && !statement.temporary) this.dropped.add(nameText(session.qualify(statement.name)));
    if (kind === 'dropTable' || kind === 'dropView' || kind === 'alterTable' || kind === 'alterView')
      this.changed.add(statement.name.parts.at(-1)!);
    else this.allChanged ||= /^(alter|drop)/.test(kind);
  }

  /** `statement` has succeeded. */
  take(statement: Statement): void {
    if ((statement.kind === 'createTable' || statement.kind === 'createView') && !statement.ifNotExists) {
      if (this.isInDoubt) this.changed.add(statement.name.parts.at(-1)!);
      else this.changed.delete(statement.name.parts.at(-1)!);
    }
  }
}
