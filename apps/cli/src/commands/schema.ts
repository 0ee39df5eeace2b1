import { K0swayCommand } from '@k0sway/plugin-kit';

export class Schema extends K0swayCommand<typeof Schema> {
  static override summary = "Print the cluster file's JSON Schema.";
  static override description =
    'For completion in an editor, save it and start the cluster file with `# yaml-language-server: $schema=k0sway.schema.json`.';
  static override examples = ['k0sway schema > k0sway.schema.json'];

  async run(): Promise<object> {
    const { clusterJsonSchema } = await import('@k0sway/config');
    const schema = clusterJsonSchema();
    this.output.print(JSON.stringify(schema, null, 2));
    return schema;
  }
}
