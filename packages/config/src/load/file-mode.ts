import type { YamlNode } from '../yaml/node.js';
import type { Report } from '../yaml/report.js';

const LOOKS_OCTAL = /^[1-7][0-7]{2,3}$/;
/** Such as 400 and 444: in range as decimals, yet far likelier meant as octal. */
const USUAL_READ_ONLY = /^[45][045]{2}$/;

/** A number is the mode's value, so `644` without its leading zero is not what it seems. */
export function checkMode(node: YamlNode, report: Report): void {
  const { content, spelling = '' } = node;
  if (/^0\d*[89]/.test(spelling)) report.error(node, 'an octal mode has no digits above 7');
  const builtInCode = node.place.line === undefined;
  if (typeof content !== 'number' || builtInCode || !LOOKS_OCTAL.test(spelling)) return;
  const message = `${spelling} is decimal, and means mode 0${content.toString(8)}; write 0${spelling} for octal`;
  if (content > 0o777) report.error(node, message);
  else if (USUAL_READ_ONLY.test(spelling)) report.warn(node, message);
}
