import { openWindow } from './browser.ts';

/** Someone at the console, in a window of their own. */
export async function consoleUser(browser, url: string) {
  const { page, problems } = await openWindow(browser, url, { permissions: ['clipboard-read'] });
  const editor = (name = 'SQL') => page.getByRole('textbox', { name, exact: true });
  const click = (name, within = page) => within.getByRole('button', { name, exact: true }).click();
  const write = async (text, name = 'SQL') => {
    await editor(name).press('Control+a');
    await page.keyboard.insertText(text);
  };
  return {
    page,
    problems,
    editor,
    click,
    write,
    go: (fragment) => page.goto(new URL(`#${fragment}`, url).href),
    follow: (name) => page.getByRole('link', { name, exact: true }).click(),
    sees: (text) => page.getByText(text).first().waitFor(),
    async run(sql) {
      await write(sql);
      await click('Run');
      await page.locator('.status', { hasText: /Done in|Failed after/ }).waitFor();
    },
    /** The grid's rows that are in the page. */
    rows: () =>
      page
        .locator('.grid-row')
        .evaluateAll((all) =>
          all.map((row) => [...row.querySelectorAll('[role=gridcell]')].map((cell) => cell.textContent)),
        ),
  };
}
