import avsc from 'avsc';

/** An Avro file of one block, which is packed already. */
export function avroFile(schema, codec, count, block) {
  const [long, sync] = [avsc.Type.forSchema('long'), Buffer.alloc(16, 7)];
  const header = { 'avro.schema': JSON.stringify(schema), 'avro.codec': codec };
  const metadata = avsc.Type.forSchema({ type: 'map', values: 'string' }).toBuffer(header);
  const sizes = [count, block.length].map((size) => long.toBuffer(size));
  return Buffer.concat([Buffer.from('Obj\x01'), metadata, sync, ...sizes, block, sync]);
}
