import { parseXml, XmlElement } from '@rgrove/parse-xml';

/** The root element, or nothing if the bytes are not XML. */
export function parseDocument(bytes: Buffer): XmlElement | undefined {
  try {
    // A slow copy sends blanks to keep its connection alive.
    return parseXml(bytes.toString().trimStart()).root ?? undefined;
  } catch {
    return undefined;
  }
}

export function childrenOf(parent: XmlElement | undefined, name: string): XmlElement[] {
  return (parent?.children ?? []).filter(
    (node): node is XmlElement => node instanceof XmlElement && node.name === name,
  );
}

/** The text of the first element along a path of names. */
export function textOf(parent: XmlElement | undefined, ...path: string[]): string | undefined {
  return path.reduce((element, name) => childrenOf(element, name)[0], parent)?.text;
}

/** An element around text, or around other elements. */
export function element(name: string, content: string | readonly string[]): string {
  const inner =
    typeof content === 'string' ? content.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`) : content.join('');
  return `<${name}>${inner}</${name}>`;
}
