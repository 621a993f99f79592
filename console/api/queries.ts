import { QueryClient, queryOptions, type UseQueryOptions, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { type Answer, call, type Request, type Route } from './client.ts';

/** How often, in milliseconds, a page that is in view asks again. */
export const REFRESH = { often: 1000, regularly: 5000, never: false } as const;

export const queries = new QueryClient({
  // The server may be on this machine, so the browser's idea of being offline means nothing.
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
});

type Refresh = (typeof REFRESH)[keyof typeof REFRESH];

export function apiQuery<R extends Route>(
  route: R,
  request: Request<R>,
  refresh: Refresh = REFRESH.regularly,
): UseQueryOptions<Answer<R>> {
  return queryOptions<Answer<R>>({
    queryKey: [route, request],
    queryFn: ({ signal }) => call(route, request, { signal }),
    refetchInterval: refresh,
    refetchOnWindowFocus: refresh !== REFRESH.never,
    staleTime: refresh || 0,
  });
}

export function useApi<R extends Route>(route: R, request: Request<R>, refresh?: Refresh): UseQueryResult<Answer<R>> {
  return useQuery(apiQuery(route, request, refresh));
}

/** A recent answer, or a new one. */
export function ask<R extends Route>(route: R, request: Request<R>): Promise<Answer<R>> {
  return queries.fetchQuery(apiQuery(route, request));
}

/** After a change, whatever is shown is asked for again. */
export function refreshAll(): void {
  void queries.invalidateQueries();
}

export function useMayWrite(): boolean {
  return useApi('GET /api/info', {}).data?.readOnly === false;
}
