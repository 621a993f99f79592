import { option, optionTypes } from '../../../types/options.ts';
import { networkOptions } from '../http/network-options.ts';

const { text, names, choice } = optionTypes;

/** Hadoop's own names. As in Paimon, each may also have the prefix `hadoop.`. */
export const hdfsOptions = {
  configurationFolder: option(text, {
    key: 'hadoop-conf-dir',
    description:
      'The folder of `core-site.xml` and `hdfs-site.xml`. By default `HADOOP_CONF_DIR`, or that in `HADOOP_HOME`.',
  }),
  defaultFileSystem: option(text, { key: 'fs.defaultFS', description: 'The cluster that `hdfs:///path` means.' }),
  httpAddress: option(names, {
    key: 'dfs.namenode.http-address',
    description: "The name node's host and port for HTTP, or several. By default the location's host, and port 9870.",
  }),
  httpsAddress: option(names, {
    key: 'dfs.namenode.https-address',
    description: 'The same under `HTTPS_ONLY`, with port 9871.',
  }),
  httpPolicy: option(choice('HTTP_ONLY', 'HTTPS_ONLY', 'HTTP_AND_HTTPS'), {
    key: 'dfs.http.policy',
    default: 'HTTP_ONLY',
    description: 'What the cluster serves.',
  }),
  nameNodes: option(names, {
    key: 'dfs.ha.namenodes.<service>',
    description: 'The name nodes of a name service. Each has a `dfs.namenode.http-address.<service>.<node>`.',
  }),
  user: option(text, {
    key: 'hadoop.user.name',
    description: "Who Lochan says that it is. By default `HADOOP_USER_NAME`, or else the system's user.",
  }),
  delegationToken: option(text, {
    key: 'webhdfs.delegation-token',
    description: 'A delegation token in its URL form, for a cluster with Kerberos.',
  }),
  ...networkOptions({
    connections: ['webhdfs.connection.maximum'],
    retries: ['dfs.http.client.retry.max.attempts'],
    connectMillis: ['dfs.webhdfs.socket.connect-timeout'],
    idleMillis: ['dfs.webhdfs.socket.read-timeout'],
  }),
};
