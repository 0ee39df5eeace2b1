import { K0swayError } from '../error.js';
import { isRecord, parseRecord } from '../records.js';

const VERSION = 1;

export interface Contents {
  /** An age file does not tell whom it is for, and one writer must not lock the others out. */
  recipients: string[];
  secrets: Map<string, string>;
}

export function formatContents({ recipients, secrets }: Contents): string {
  return `${JSON.stringify({ version: VERSION, recipients, secrets: Object.fromEntries(secrets) }, null, 2)}\n`;
}

export function parseContents(text: string): Contents {
  const { version, recipients = [], secrets } = parseRecord(text) ?? {};
  if (typeof version === 'number' && version > VERSION) {
    throw new K0swayError('vault-too-new', `The file has format ${version}; this k0sway reads ${VERSION}.`, {
      hint: 'Upgrade k0sway.',
    });
  }
  if (
    version !== VERSION ||
    !isTextList(recipients) ||
    !isRecord(secrets) ||
    !isTextList(Object.values(secrets))
  ) {
    throw new K0swayError('vault-invalid', 'The file decrypts, but is not a k0sway vault.', {
      hint: 'It should hold {"version": 1, "secrets": {"KEY": "text"}}.',
    });
  }
  return { recipients, secrets: new Map(Object.entries(secrets as Record<string, string>)) };
}

function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}
