import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const shade = (colour: string, percent: number): string =>
  `color-mix(in srgb, var(${colour}) ${percent}%, transparent)`;
const control = {
  border: '1px solid var(--line)',
  borderRadius: '4px',
  background: 'var(--surface)',
  color: 'inherit',
};

/** The page's own colours, which follow its theme. */
export const appearance: Extension = [
  EditorView.theme({
    '&': { flex: 1, minWidth: 0, fontSize: '13px' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { flex: 1, fontFamily: 'var(--mono)', fontVariantLigatures: 'none', lineHeight: 1.6 },
    '.cm-content': { padding: '10px 0' },
    '.cm-gutters': { border: 'none', background: 'var(--surface)', color: 'var(--muted)' },
    '.cm-lineNumbers .cm-gutterElement': { minWidth: '40px', padding: '0 8px' },
    '.cm-cursor': { borderColor: 'var(--text)' },
    '.cm-placeholder': { color: 'var(--muted)' },
    '.cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground': {
      background: shade('--accent', 25),
    },
    '.cm-lintRange-error': {
      background: shade('--bad', 14),
      textDecoration: 'underline wavy var(--bad)',
      textUnderlineOffset: '3px',
    },
    '.cm-tooltip': { ...control, maxWidth: '560px', boxShadow: '0 4px 16px #0003' },
    '.cm-tooltip.cm-tooltip-autocomplete > ul': { fontFamily: 'var(--mono)', '& > li': { padding: '3px 10px' } },
    '.cm-tooltip-autocomplete ul li[aria-selected]': { background: shade('--accent', 20), color: 'inherit' },
    '.cm-completionMatchedText': { color: 'var(--accent)', fontWeight: 600, textDecoration: 'none' },
    '.cm-completionDetail': { marginLeft: '2em', color: 'var(--muted)', fontStyle: 'normal' },
    '.cm-panels': { borderColor: 'var(--line)', background: 'var(--raised)', color: 'inherit', zIndex: 1 },
    '.cm-button, .cm-textfield': { ...control, fontSize: '12px' },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.bool, tags.null], color: 'var(--code-keyword)' },
      { tag: [tags.typeName, tags.standard(tags.name), tags.definition(tags.propertyName)], color: 'var(--accent)' },
      { tag: tags.string, color: 'var(--code-string)' },
      { tag: tags.special(tags.string), color: 'inherit' },
      { tag: tags.number, color: 'var(--code-number)' },
      { tag: tags.comment, color: 'var(--muted)' },
    ]),
  ),
];
