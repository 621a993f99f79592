// JSON paths as Flink reads them: an optional mode, then the syntax of Jayway's JsonPath.
import { LRUCache } from 'lru-cache';
import { unsupported } from '../../types/errors.ts';
import { compileFilter } from './json-filter.ts';
import { parseJson, type Route } from './json-parse.ts';
import type { Json } from './json-value.ts';

interface Step {
  (value: Json): Json[];
  /** The one member or element that it takes, if it looks at no other. */
  readonly only?: Route[number];
}

interface Path {
  readonly lax: boolean;
  /** Undefined if the path is not valid. */
  readonly steps: readonly Step[] | undefined;
  /** It names one value, rather than a list of all that match. */
  readonly definite: boolean;
  /** How many of the first steps name one value, which strict mode requires to exist. */
  readonly required: number;
  /** All that it finds lies below this. */
  readonly route: Route;
}

/** In lax mode a missing value is null; in strict mode it is an error, and so is null. */
export type Lookup = { readonly value: Json; readonly lax: boolean } | { readonly error: string };

const paths = new LRUCache<string, Path>({ max: 500, memoMethod: compile });

export function checkPath(path: string): void {
  paths.memo(path);
}

export function lookUp(text: string, pathText: string): Lookup {
  const { lax, steps, definite, required, route } = paths.get(pathText) ?? paths.memo(pathText);
  const document = parseJson(text, route);
  if (document === undefined) return lax ? { value: null, lax } : { error: 'the text is not JSON' };
  if (!steps) return { error: `'${pathText}' is not a valid JSON path` };
  const found = follow(steps, document);
  const broken = !definite && !lax && follow(steps.slice(0, required), document).length === 0;
  const value = definite || broken ? (found[0] ?? null) : found;
  return (value === null && !lax) || document === null
    ? { error: `the document has no value at '${pathText}'` }
    : { value, lax };
}

function follow(steps: readonly Step[], start: Json): Json[] {
  let values = [start];
  for (const step of steps) values = values.length === 1 ? step(values[0]!) : values.flatMap(step);
  return values;
}

const children: Step = (value) => (Array.isArray(value) ? value : value instanceof Map ? [...value.values()] : []);
const descendants: Step = (value) => [value, ...children(value).flatMap(descendants)];
const memberNamed = (name: string): Step =>
  Object.assign((value: Json) => (value instanceof Map && value.has(name) ? [value.get(name)] : []), { only: name });

const STEP =
  /(\.\.(?=\[)|\.\.?)?(?:(?<=\.)([^.[\s]+)|\[\s*(\?\s*\(.*?\)(?=\s*\])|(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\]'"])+?)\s*\])/sy;
const QUOTED = /'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"/gs;

function compile(text: string): Path {
  const [, mode = '', given = text] = /^\s*(strict|lax)\s+(.+)$/is.exec(text) ?? [];
  const lax = mode.toLowerCase() === 'lax';
  const path = /^[$@]/.test(given.trim()) ? given.trim() : `$.${given.trim()}`;
  const steps: Step[] = [];
  const route: Route[number][] = [];
  let definite = true;
  let required = 0;
  const shape = new RegExp(STEP);
  for (shape.lastIndex = 1; shape.lastIndex < path.length; ) {
    const [, dots, name, bracketed] = shape.exec(path) ?? [];
    const step = name === undefined ? bracketed !== undefined && bracketStep(bracketed) : nameStep(name);
    if (!step) return { lax, steps: undefined, definite, required, route };
    if (dots === '..') steps.push(descendants);
    if (step.only !== undefined && route.length === steps.length) route.push(step.only);
    steps.push(step);
    if (dots === '..' || step === children || /^(\?|[-\d\s]*[,:])/.test(bracketed ?? '')) definite = false;
    if (definite) required++;
  }
  return { lax, steps, definite, required, route };
}

function nameStep(name: string): Step {
  if (name === '*') return children;
  if (name === 'length()' || name === 'size()')
    return (value) => (value === null || typeof value !== 'object' ? [] : [BigInt(children(value).length)]);
  if (name.includes('('))
    throw unsupported(`the function ${name} in a JSON path`, {
      remedy: 'read the values with JSON_QUERY, and compute it in SQL',
    });
  return memberNamed(name);
}

function bracketStep(inside: string): Step | undefined {
  if (inside === '*') return children;
  if (inside.startsWith('?')) {
    const passes = compileFilter(inside.slice(1), (path) => {
      const { steps } = paths.memo(path);
      return steps && ((value) => follow(steps, value)[0]);
    });
    return (value) => (Array.isArray(value) ? value : value instanceof Map ? [value] : []).filter(passes);
  }
  const names = Array.from(inside.matchAll(QUOTED), (match) => (match[1] ?? match[2]!).replace(/\\(.)/gs, '$1'));
  if (names.length === 1) return memberNamed(names[0]!);
  if (names.length > 1) {
    return (value) =>
      value instanceof Map
        ? [new Map(names.filter((name) => value.has(name)).map((name) => [name, value.get(name)]))]
        : [];
  }
  const [slice, from, to] = /^(-?\d+)?\s*:\s*(-?\d+)?$/.exec(inside) ?? [];
  if (slice)
    return (value) =>
      Array.isArray(value) ? value.slice(Number(from ?? 0), to === undefined ? undefined : Number(to)) : [];
  if (!/^-?\d+(\s*,\s*-?\d+)*$/.test(inside)) return undefined;
  const indexes = inside.split(',').map(Number);
  const step: Step = (value) =>
    Array.isArray(value) ? indexes.map((index) => value.at(index)).filter((element) => element !== undefined) : [];
  return indexes.length === 1 && indexes[0]! >= 0 ? Object.assign(step, { only: indexes[0]! }) : step;
}
