/** What a checkpoint can hold. Undefined members are left out when it is saved. */
export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };
