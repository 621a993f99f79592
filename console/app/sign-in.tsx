import type { ReactNode } from 'react';
import { type ApiError, token } from '../api/client.ts';
import { queries } from '../api/queries.ts';
import { closeRunners } from '../sql/runner.ts';
import { Button } from '../ui/button.tsx';
import { Failure } from '../ui/notices.tsx';
import { useTitle } from '../ui/sections.tsx';

const REFUSED = 'The server does not take this token. One that it made up itself ends when it restarts.';

// What one token was shown is not for the next.
token.watch(() => {
  closeRunners();
  if (token.get()) void queries.resetQueries();
  else queries.clear();
});

export function signOut(): void {
  // Sessions can only be ended with the token that opened them.
  closeRunners();
  token.set('');
}

export function SignIn({ error }: { readonly error?: ApiError }): ReactNode {
  useTitle('Sign in');
  return (
    <form className="panel stack sign-in" action={(form) => token.set(String(form.get('token')).trim())}>
      <h1 className="row brand">
        <img src="icon.svg" alt="" />
        Lochan
      </h1>
      {error && <Failure error={error.kind === 'unauthorized' ? { message: REFUSED } : error} />}
      <label className="field">
        <span>Token</span>
        <input name="token" type="password" required pattern="\s*[ -~]+\s*" autoComplete="current-password" />
        <small>
          It is the server's <code>LOCHAN_TOKEN</code>, or the end of the link that <code>lochan serve</code> printed.
        </small>
      </label>
      <Button type="submit" look="primary">
        Sign in
      </Button>
    </form>
  );
}
