// A spatial value as Flink CDC prints it: GeoJSON with the SRID. The server stores the SRID and then little-endian WKB.
import { corrupt } from '../../../types/errors.ts';
import { Cursor } from '../wire/cursor.ts';

const NAMES = ['Point', 'LineString', 'Polygon', 'MultiPoint', 'MultiLineString', 'MultiPolygon', 'GeometryCollection'];
const MAX_DEPTH = 200;

interface Shape {
  readonly type: string;
  readonly coordinates?: unknown;
  readonly geometries?: unknown;
}

export function geometryText(bytes: Buffer): string {
  // A NOT NULL column that was added to rows without a value.
  if (bytes.length === 0) return '';
  const cursor = new Cursor(bytes);
  const srid = cursor.uint(4);
  const { type, ...content } = readShape(cursor, 0);
  return JSON.stringify({ ...content, type, srid });
}

function readShape(cursor: Cursor, depth: number): Shape {
  const littleEndian = cursor.uint(1) === 1;
  const type = NAMES[cursor.uint(4) - 1];
  if (!littleEndian || type === undefined || depth > MAX_DEPTH) throw corrupt('a spatial value is damaged');
  const many = <T>(read: () => T): T[] => {
    const items: T[] = [];
    for (let count = cursor.uint(4); count > 0; count--) items.push(read());
    return items;
  };
  const number = (): number => cursor.bytes.readDoubleLE(cursor.skip(8));
  const point = (): number[] => [number(), number()];
  const part = (): Shape => readShape(cursor, depth + 1);
  if (type === 'Point') return { type, coordinates: point() };
  if (type === 'LineString') return { type, coordinates: many(point) };
  if (type === 'Polygon') return { type, coordinates: many(() => many(point)) };
  if (type === 'GeometryCollection') return { type, geometries: many(part) };
  return { type, coordinates: many(() => part().coordinates) };
}
