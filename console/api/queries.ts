import { QueryClient, type UseQueryOptions, useQueries, useQuery } from '@tanstack/react-query';
import { type Answer, type ApiError, call, type Request, type Route } from './client.ts';

/** How often, in milliseconds, a page that is in view asks again. */
export const REFRESH = { often: 1000, regularly: 5000, never: false } as const;

export const queries = new QueryClient({
  // The server may be on this machine, so the browser's idea of being offline means nothing.
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
});

type Refresh = (typeof REFRESH)[keyof typeof REFRESH];

/**
 * The latest answer, and why the latest request failed; neither until the first has ended.
 * The library's own `error` is cleared whenever it asks again, which would make a page flicker.
 */
export interface Asked<T> {
  readonly data?: T | undefined;
  readonly error?: ApiError;
}

/** After these, an earlier answer is no longer true or no longer the caller's to see. */
const FINAL = ['not-found', 'unauthorized'];

function queryOf<R extends Route>(
  route: R,
  request: Request<R>,
  refresh: Refresh = REFRESH.regularly,
): UseQueryOptions<Asked<Answer<R>>> {
  const queryKey = [route, request];
  const earlier = (): Answer<R> | undefined => queries.getQueryData<Asked<Answer<R>>>(queryKey)?.data;
  return {
    queryKey,
    queryFn: ({ signal }) =>
      call(route, request, { signal }).then(
        (data) => ({ data }),
        (error: ApiError) => ({ data: FINAL.includes(error.kind) ? undefined : earlier(), error }),
      ),
    refetchInterval: refresh,
    refetchOnWindowFocus: refresh !== REFRESH.never,
    staleTime: refresh || 0,
  };
}

export function useApi<R extends Route>(route: R, request: Request<R>, refresh?: Refresh): Asked<Answer<R>> {
  return useQuery(queryOf(route, request, refresh)).data ?? {};
}

export function useApis<R extends Route>(
  route: R,
  requests: readonly (readonly [Request<R>, Refresh?])[],
): Asked<Answer<R>>[] {
  return useQueries({ queries: requests.map(([request, refresh]) => queryOf(route, request, refresh)) }).map(
    ({ data }) => data ?? {},
  );
}

/** A recent answer or a new one, if there is any to be had. */
export async function ask<R extends Route>(route: R, request: Request<R>): Promise<Answer<R> | undefined> {
  return (await queries.fetchQuery(queryOf(route, request)).catch(() => undefined))?.data;
}

/** After a change, whatever is shown is asked for again. */
export function refreshAll(): void {
  void queries.invalidateQueries();
}

export function useMayWrite(): boolean {
  return useApi('GET /api/info', {}).data?.readOnly === false;
}
