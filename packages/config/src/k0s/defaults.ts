/** Where k0s, and k0sctl, put things unless told otherwise. */
export const DEFAULT_PATHS = {
  binary: '/usr/local/bin/k0s',
  dataDir: '/var/lib/k0s',
  config: '/etc/k0s/k0s.yaml',
  token: '/etc/k0s/k0stoken',
} as const;

export const K0S_API_VERSION = 'k0s.k0sproject.io/v1beta1';
