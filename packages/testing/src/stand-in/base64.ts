export const toBase64 = (text: string): string => Buffer.from(text).toString('base64');
export const fromBase64 = (text = ''): string => Buffer.from(text, 'base64').toString();
