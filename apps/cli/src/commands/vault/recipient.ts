import { K0swayCommand } from '@k0sway/plugin-kit';
import { ownRecipient } from '@k0sway/secrets';

export class VaultRecipient extends K0swayCommand<typeof VaultRecipient> {
  static override summary = 'Print your age public key.';
  static override description =
    "Makes an identity if you have none. A colleague adds the key to the vault's recipients and runs `k0sway vault rekey`.";
  static override examples = ['k0sway vault recipient'];

  async run(): Promise<{ recipient: string }> {
    const recipient = await ownRecipient();
    this.output.print(recipient);
    return { recipient };
  }
}
