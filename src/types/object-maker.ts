import { LRUCache } from 'lru-cache';

export type ObjectMaker<T> = (columns: readonly (readonly T[])[], length: number) => Record<string, T>[];

const makers = new LRUCache<string, ObjectMaker<unknown>>({ max: 256 });

/**
 * Turns columns into plain objects, a row each. Only code that spells its properties out fills an object quickly, so
 * there is a constructor for each list of names. A name enters it as a JSON string, and so stays text.
 */
export function objectMaker<T>(fields: readonly { readonly name: string }[]): ObjectMaker<T> {
  const body = fields.map(({ name }, position) => assignment(name, `columns[${position}][i]`)).join('');
  if (!makers.has(body)) {
    const source = `function Row(columns, i) { ${body} }
      Row.prototype = Object.prototype;
      return (columns, length) => {
        const rows = new Array(length);
        for (let i = 0; i < length; i++) rows[i] = new Row(columns, i);
        return rows;
      };`;
    makers.set(body, new Function(source)());
  }
  return makers.get(body) as ObjectMaker<T>;
}

function assignment(name: string, value: string): string {
  const key = JSON.stringify(name);
  // An inherited name, such as `__proto__`, may have a setter.
  return name in Object.prototype
    ? `Object.defineProperty(this, ${key}, { value: ${value}, enumerable: true, writable: true, configurable: true });`
    : `this[${key}] = ${value};`;
}
