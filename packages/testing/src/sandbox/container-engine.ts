import { K0swayError, messageOf } from '@k0sway/secrets';
import { isInstalled, run } from './programs.js';

export type ContainerEngine = 'podman' | 'docker';

const INSTALL = 'sudo apt-get install -y podman runc netavark mmdebstrap iptables openssh-client';

export function findEngine(): ContainerEngine {
  const engine = (['podman', 'docker'] as const).find(isInstalled);
  if (engine && isInstalled('ssh-keygen')) return engine;
  const missing = engine ? 'ssh-keygen is not installed' : 'Neither Podman nor Docker is installed';
  throw new K0swayError('sandbox-unavailable', `${missing}. Run: ${INSTALL}`);
}

/** Why containers cannot run here, with the one line to run; undefined when they can. */
export async function sandboxProblem(): Promise<string | undefined> {
  let engine: ContainerEngine;
  try {
    engine = findEngine();
  } catch (error) {
    return messageOf(error);
  }
  const remedy = engine === 'docker' ? 'sudo systemctl start docker' : INSTALL;
  return run(engine, ['ps', '--quiet']).then(
    () => undefined,
    (error: unknown) => `${messageOf(error).replaceAll('\n', ' ')} Run: ${remedy}`,
  );
}
