import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { missingPrograms } from '../../scripts/peers/programs.ts';
import { needs } from './needs.ts';

const PROGRAM = process.env.CHROMIUM ?? 'chromium';

/** It calls no one, and can find no host but loopback. */
const OFFLINE = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

export const needsChromium = needs(missingPrograms(PROGRAM));

export function launchChromium() {
  const executablePath = execFileSync('bash', ['-c', 'command -v "$0"', PROGRAM], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: OFFLINE });
}

/** A window with storage of its own. `problems` gathers exceptions, breaches of the page's policy and outside requests. */
export async function openWindow(browser, url: string, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1360, height: 820 }, locale: 'en-GB', ...options });
  const page = await context.newPage();
  const problems: string[] = [];
  page.on('pageerror', (error) => problems.push(String(error.stack)));
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
      problems.push(message.text());
  });
  context.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) problems.push(`requested ${request.url()}`);
  });
  await page.goto(url);
  return { page, problems };
}
