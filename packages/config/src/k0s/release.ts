import type { Architecture, K0s } from '../cluster.js';
import { requireVersion } from './version.js';

const RELEASES = 'https://github.com/k0sproject/k0s/releases/download';

interface Target {
  version: string;
  arch: Architecture;
}

/** `%v` is the version, `%p` the architecture, `%x` nothing on Linux, `%%` a percent sign. */
export function expandUrlTokens(url: string, { version, arch }: Target): string {
  const tokens: Record<string, string> = {
    '%v': encodeURIComponent(version),
    '%p': arch,
    '%x': '',
    '%%': '%',
  };
  return url.replace(/%[vpx%]/g, (token) => tokens[token] ?? token);
}

export function releaseUrls({ version, arch, mirror = RELEASES }: Target & { mirror?: string }): {
  binary: string;
  imageBundle: string;
  checksums: string;
} {
  const { major, minor, text } = requireVersion(version);
  const tag = encodeURIComponent(text);
  const platform = major > 1 || minor >= 36 ? `linux-${arch}.tar` : arch;
  return {
    binary: `${mirror}/${tag}/k0s-${tag}-${arch}`,
    imageBundle: `${mirror}/${tag}/k0s-airgap-bundle-${tag}-${platform}`,
    checksums: `${mirror}/${tag}/sha256sums.txt`,
  };
}

export function channelUrl(channel: K0s['versionChannel']): string {
  return `https://docs.k0sproject.io/${channel}.txt`;
}

/** Digests by asset name, from the output of `sha256sum`. */
export function parseChecksums(text: string): Map<string, string> {
  const lines = [...text.matchAll(/^([\da-f]{64}) [ *]?(?:\.\/)?(.+)$/gim)];
  return new Map(lines.map(([, digest = '', name = '']) => [name.trim(), digest.toLowerCase()]));
}
