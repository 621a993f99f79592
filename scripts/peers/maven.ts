import { join } from 'node:path';
import { cachePath } from './cache.ts';
import { makeOnce } from './servers.ts';

/** The path of a jar such as `org.slf4j:slf4j-api:1.7.36`, without its dependencies. It is fetched on first use. */
export async function mavenJar(artifact: string): Promise<string> {
  const [, name, version] = artifact.split(':');
  const folder = cachePath(name!, artifact);
  const goal = 'org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy';
  await makeOnce(folder, ['mvn', '-q', '-B', goal, `-Dartifact=${artifact}`, `-DoutputDirectory=${folder}`]);
  return join(folder, `${name}-${version}.jar`);
}

/** Lets Java Paimon reach `s3://`. */
export const paimonS3Jar = (): Promise<string> => mavenJar('org.apache.paimon:paimon-s3:1.3.1');
