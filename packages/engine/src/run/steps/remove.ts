import { environmentFile, flagValue } from '@k0sway/config';
import { PATHS } from '../../kube/paths.js';
import { recordText } from '../../observe/record.js';
import { installedRole } from '../../observe/state.js';
import type { Run, StepOf } from '../context.js';

export async function leaveEtcd(run: Run, { host, action }: StepOf<'leave-etcd'>): Promise<void> {
  if (host) {
    const target = run.target(host);
    run.api.remove(target.host);
    run.controllers.delete(target);
  }
  await run.api.k0s(['etcd', 'leave', `--peer-address=${action.address}`], { tolerate: /peer not found/i });
}

export async function deleteNode(
  { api }: Run,
  { action: { node, controller } }: StepOf<'delete-node'>,
): Promise<void> {
  const collections = controller ? [PATHS.nodes, PATHS.controlNodes, PATHS.etcdMembers] : [PATHS.nodes];
  await Promise.all(collections.map((path) => api.delete(`${path}/${encodeURIComponent(node)}`)));
}

/** Works from what the host really has, whatever the file says of it now. */
export async function reset(run: Run, { host, action }: StepOf<'reset'>): Promise<void> {
  const target = run.target(host);
  const { unit, record, binary, machine } = target.facts;
  const role = installedRole(target.facts) ?? target.host.role;
  const service = unit?.service ?? (role === 'worker' ? 'k0sworker' : 'k0scontroller');
  const standing = unit || !record ? target.facts.paths : record.paths;
  const defaultRoot = `${standing.dataDir}/kubelet`;
  const kubeletRootDir =
    (unit ? flagValue(unit.flags, 'kubelet-root-dir') : record?.paths.kubeletRootDir) ?? defaultRoot;
  const criSocket = flagValue(unit?.flags ?? target.host.flags, 'cri-socket');
  const owned = record?.binary
    ? record.binary.owned && record.binary.sha256
    : target.host.binary.from !== 'existing' && binary?.sha256;
  const stillNeeded =
    action.rebuilding &&
    binary?.sha256 === target.binary.sha256 &&
    standing.binary === target.install.paths.binary;

  const { format, id, nodeName, paths, derived } = target.record;

  run.api.remove(target.host);
  run.controllers.delete(target);
  const { sections } = await run.shell(target).run(
    'reset',
    {
      RECORD: recordText({
        ...(record ?? target.record),
        role,
        managed: [],
        phase: 'resetting',
        paths: { ...standing, kubeletRootDir },
      }),
      SERVICE: service,
      BINARY: standing.binary,
      DATA_DIR: standing.dataDir,
      KUBELET_ROOT_DIR: kubeletRootDir,
      CONFIG: standing.config,
      TOKEN: standing.token,
      RESET_ARGUMENTS: [
        `--data-dir=${standing.dataDir}`,
        ...(kubeletRootDir === defaultRoot ? [] : [`--kubelet-root-dir=${kubeletRootDir}`]),
        ...(criSocket ? [`--cri-socket=${criSocket}`] : []),
      ],
      FILES: [environmentFile(machine.init ?? 'systemd', service, {}).path, ...(record?.created ?? [])],
      SHA256: !stillNeeded && owned,
      // The binary that is kept or staged for the next install stays ours.
      NEXT_RECORD:
        action.rebuilding &&
        recordText({
          format,
          id,
          phase: 'installing',
          role: target.host.role,
          nodeName,
          paths,
          derived,
          binary: target.record.binary,
        }),
    },
    { timeoutMs: 1_500_000 },
  );
  const notice = (message: string): void =>
    run.session.emit({ type: 'notice', message: `${host}: ${message}` });
  if (sections.has('binary-kept') && !action.rebuilding)
    notice(`${standing.binary} is not one that we put there, and was kept.`);
  if (sections.has('backups-kept')) notice('the backups in /var/lib/k0sway/backups were kept.');
}
