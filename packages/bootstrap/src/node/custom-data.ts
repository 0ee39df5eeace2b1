import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import {
  checkNode,
  entriesOf,
  itemsOf,
  nodeAt,
  parseYaml,
  Report,
  textOf,
  type ValueMap,
} from '@k0sway/config';
import * as z from 'zod';

const OTHER_FORMAT =
  /^\s*(?:#!|## *template:|#include|#part-handler|#cloud-(?:boothook|config-)|content-type:|mime-version:)/i;
const MODULE_LISTS = ['cloud_init_modules', 'cloud_config_modules', 'cloud_final_modules'];

const cloudConfig = z.looseObject({
  write_files: z.array(z.looseObject({ path: z.string(), permissions: z.string().optional() })).default([]),
  runcmd: z.array(z.union([z.string(), z.array(z.string()), z.null()])).default([]),
});

interface CustomData {
  files: readonly ValueMap[];
  commands: readonly (string | readonly string[])[];
  settings: ValueMap;
}

/** Reads the user's cloud-config, and refuses whatever in it would replace or switch off the install. */
export function readCustomData(content: Buffer, ownPaths: readonly string[]): CustomData {
  const report = new Report();
  const file = 'custom user data';
  const text = content.toString();
  if (!isUtf8(content) || OTHER_FORMAT.test(text)) {
    report.error({ file }, 'only plain cloud-config is supported here: no script, Jinja template or archive');
    throw report.toError();
  }
  const [document, surplus] = parseYaml(text, { file, report });
  if (surplus) report.error(surplus, 'cloud-config is one YAML document');
  const data = document && checkNode(cloudConfig, document, report);
  if (document) {
    for (const key of MODULE_LISTS.filter((name) => entriesOf(document).has(name))) {
      report.error(nodeAt(document, key), `"${key}" could switch the install off`);
    }
    for (const item of itemsOf(nodeAt(document, 'write_files'))) {
      const path = posix.resolve('/', textOf(nodeAt(item, 'path')) ?? '');
      if (ownPaths.includes(path)) report.error(item, `${path} is already written for the install`);
    }
  }
  report.conclude();
  // The merging is done here, so nothing is left for cloud-init's own settings to steer.
  const { write_files: files, runcmd, merge_how, merge_type, ...settings } = data ?? cloudConfig.parse({});
  return {
    files: files as ValueMap[],
    commands: runcmd.filter((command) => command !== null),
    settings: settings as ValueMap,
  };
}
