export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata: {
    name: string;
    namespace?: string;
    resourceVersion?: string;
    /** For a pod, when its grace period ends. */
    deletionTimestamp?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    ownerReferences?: unknown[];
  };
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
}

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export interface KubeNode extends KubeObject {
  spec?: { unschedulable?: boolean; taints?: Taint[] };
  status?: {
    conditions?: Condition[];
    addresses?: { type: string; address: string }[];
    nodeInfo?: { kubeletVersion?: string };
  };
}

interface ContainerStatus {
  name: string;
  state?: { waiting?: { reason?: string; message?: string } };
}

export interface KubePod extends KubeObject {
  spec?: { nodeName?: string; tolerations?: { key?: string; effect?: string }[] };
  status?: {
    phase?: string;
    reason?: string;
    conditions?: Condition[];
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
  };
}

export interface KubeChart extends KubeObject {
  spec: { chartName?: string; releaseName?: string; namespace?: string; version?: string; values?: string };
  status?: {
    releaseName?: string;
    namespace?: string;
    version?: string;
    revision?: number;
    valuesHash?: string;
    updated?: string;
    error?: string;
  };
}

export interface AutopilotPlan extends KubeObject {
  status?: {
    state?: string;
    commands?: {
      k0supdate?: Partial<Record<'controllers' | 'workers', { name: string; state: string }[]>>;
    }[];
  };
}

export function taintKey({ key, effect }: Taint): string {
  return `${key}:${effect}`;
}

export function conditionOf(
  object: Partial<KubeObject> & { status?: { conditions?: Condition[] } },
  type: string,
): Condition | undefined {
  return object.status?.conditions?.find((condition) => condition.type === type);
}

export function isReady(node: KubeNode | undefined): boolean {
  return node !== undefined && conditionOf(node, 'Ready')?.status === 'True';
}
