import { Stored, useWatched, Watched } from '../ui/stored.ts';

const systemDark = matchMedia('(prefers-color-scheme: dark)');
/** Null follows the system. */
const chosen = new Stored<'light' | 'dark' | null>('theme', null);
const dark = new Watched(false);

function apply(): void {
  const theme = chosen.get() ?? (systemDark.matches ? 'dark' : 'light');
  document.documentElement.dataset.theme = theme;
  dark.set(theme === 'dark');
}

chosen.watch(apply);
systemDark.addEventListener('change', apply);
apply();

export const useDark = (): boolean => useWatched(dark);

/** A return to the system's theme follows the system again. */
export function switchTheme(): void {
  const other = dark.get() ? 'light' : 'dark';
  chosen.set(dark.get() === systemDark.matches ? other : null);
}

/** A colour of theme.css, for a canvas, which knows no variables. */
export function themeColour(variable: string): string {
  const probe = document.body.appendChild(document.createElement('span'));
  probe.style.color = `var(${variable})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
