import type { Environment } from '../../../types/environment.ts';
import { invalid } from '../../../types/errors.ts';
import { type CredentialSource, type Credentials, type KeyOptions, renewing } from '../credentials.ts';

interface Provider {
  getCredentials(): Promise<{ accessKeyId: string; accessKeySecret: string; securityToken?: string }>;
}

/** Variables, an OIDC role, the profiles of the CLI and the SDKs, the role of an ECS instance, and a credentials URI. */
export function ambientAlibabaCredentials(
  service: string,
  keys: KeyOptions,
  environment: Environment,
): CredentialSource {
  const origin = 'the Alibaba Cloud credentials of the environment, profile or machine';
  let provider: Promise<Provider> | undefined;
  const fetch = async (): Promise<Credentials> => {
    provider ??= import('@alicloud/credentials').then((sdk) => sdk.DefaultCredentialsProvider.builder().build());
    try {
      const { accessKeyId, accessKeySecret, securityToken } = await (await provider).getCredentials();
      // The SDK renews tokens itself, 15 minutes before they end, but does not say when that is.
      const expires = securityToken ? environment.now() + 10 * 60_000 : undefined;
      return { keyId: accessKeyId, secret: accessKeySecret, token: securityToken || undefined, expires };
    } catch {
      // After a failure the chain would ask only its last source. Its message may quote a whole profile.
      provider = undefined;
      throw invalid(
        `there are no credentials for ${service}. Set '${keys.keyId.key}' and '${keys.secret.key}', or ALIBABA_CLOUD_ACCESS_KEY_ID and ALIBABA_CLOUD_ACCESS_KEY_SECRET, or check the profile or role`,
      );
    }
  };
  const source = renewing(origin, environment, fetch);
  return {
    origin,
    get(rejected) {
      if (rejected) provider = undefined;
      return source.get(rejected);
    },
  };
}

/** The variables that OSS's own SDKs and tools read. */
export function ossVariables(): CredentialSource | undefined {
  const { OSS_ACCESS_KEY_ID: keyId, OSS_ACCESS_KEY_SECRET: secret, OSS_SESSION_TOKEN: token } = process.env;
  if (!keyId || !secret) return undefined;
  return {
    origin: 'OSS_ACCESS_KEY_ID and OSS_ACCESS_KEY_SECRET',
    get: async () => ({ keyId, secret, token: token || undefined }),
  };
}
