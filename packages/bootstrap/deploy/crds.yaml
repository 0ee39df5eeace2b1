apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
  name: k0scontrollerconfigs.bootstrap.cluster.x-k8s.io
spec:
  group: bootstrap.cluster.x-k8s.io
  names:
    categories:
      - cluster-api
    kind: K0sControllerConfig
    listKind: K0sControllerConfigList
    plural: k0scontrollerconfigs
    singular: k0scontrollerconfig
  scope: Namespaced
  versions:
    - additionalPrinterColumns:
        - jsonPath: .status.ready
          name: Ready
          type: boolean
        - jsonPath: .status.conditions[?(@.type=="Ready")].reason
          name: Reason
          type: string
        - jsonPath: .metadata.creationTimestamp
          name: Age
          type: date
      name: v1beta1
      schema:
        openAPIV3Schema:
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              properties:
                args:
                  description: Flags for `k0s install`
                  items:
                    type: string
                  type: array
                customUserDataRef:
                  description: Cloud-config to merge with the generated one
                  properties:
                    configMapRef:
                      properties:
                        key:
                          minLength: 1
                          type: string
                        name:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - name
                        - key
                      type: object
                    secretRef:
                      properties:
                        key:
                          minLength: 1
                          type: string
                        name:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - name
                        - key
                      type: object
                  type: object
                downloadURL:
                  description: Where to get k0s instead of its release
                  type: string
                files:
                  items:
                    properties:
                      content:
                        type: string
                      contentFrom:
                        properties:
                          configMapRef:
                            properties:
                              key:
                                minLength: 1
                                type: string
                              name:
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                              - name
                              - key
                            type: object
                          secretRef:
                            properties:
                              key:
                                minLength: 1
                                type: string
                              name:
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                              - name
                              - key
                            type: object
                        type: object
                      path:
                        pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                        type: string
                      permissions:
                        type: string
                    required:
                      - path
                    type: object
                  type: array
                ignition:
                  description: Not supported
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                k0s:
                  description: k0s's ClusterConfig
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                k0sInstallDir:
                  description: The folder of the k0s binary
                  pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                  type: string
                postK0sCommands:
                  description: The v1beta2 name of postStartCommands
                  items:
                    type: string
                  type: array
                postStartCommands:
                  description: Shell commands to run once k0s is up
                  items:
                    type: string
                  type: array
                preInstalledK0s:
                  description: The machine has k0s already
                  type: boolean
                preK0sCommands:
                  description: The v1beta2 name of preStartCommands
                  items:
                    type: string
                  type: array
                preStartCommands:
                  description: Shell commands to run before k0s is downloaded
                  items:
                    type: string
                  type: array
                provisioner:
                  description: Only cloud-config on Linux is supported
                  properties:
                    customUserDataRef:
                      properties:
                        configMapRef:
                          properties:
                            key:
                              minLength: 1
                              type: string
                            name:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                            - key
                          type: object
                        secretRef:
                          properties:
                            key:
                              minLength: 1
                              type: string
                            name:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                            - key
                          type: object
                      type: object
                    ignition:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    platform:
                      enum:
                        - linux
                        - windows
                      type: string
                    type:
                      enum:
                        - cloud-config
                        - ignition
                        - powershell
                        - powershell-xml
                      type: string
                  type: object
                secretMetadata:
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      type: object
                  type: object
                tunneling:
                  properties:
                    enabled:
                      default: false
                      type: boolean
                    mode:
                      default: tunnel
                      enum:
                        - tunnel
                        - proxy
                      type: string
                    serverAddress:
                      description: "Default: the address of one of the management cluster's nodes"
                      type: string
                    serverNodePort:
                      default: 31700
                      description: Where the frp client connects
                      maximum: 65535
                      minimum: 1
                      type: integer
                    tunnelingNodePort:
                      default: 31443
                      description: Where kubectl connects
                      maximum: 65535
                      minimum: 1
                      type: integer
                  type: object
                useSystemHostname:
                  default: false
                  description: Name the node after its host, not its Machine
                  type: boolean
                version:
                  description: "Default: the Machine's, else the latest stable release"
                  type: string
                workingDir:
                  description: The folder of the join token and k0s.yaml
                  pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                  type: string
              type: object
            status:
              properties:
                conditions:
                  items:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      reason:
                        type: string
                      severity:
                        type: string
                      status:
                        type: string
                      type:
                        type: string
                    required:
                      - type
                      - status
                      - lastTransitionTime
                    type: object
                  type: array
                dataSecretName:
                  type: string
                initialization:
                  properties:
                    dataSecretCreated:
                      type: boolean
                  type: object
                ready:
                  type: boolean
              type: object
          type: object
      served: true
      storage: true
      subresources:
        status: {}
    - additionalPrinterColumns:
        - jsonPath: .status.ready
          name: Ready
          type: boolean
        - jsonPath: .status.conditions[?(@.type=="Ready")].reason
          name: Reason
          type: string
        - jsonPath: .metadata.creationTimestamp
          name: Age
          type: date
      name: v1beta2
      schema:
        openAPIV3Schema:
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              properties:
                args:
                  description: Flags for `k0s install`
                  items:
                    type: string
                  type: array
                customUserDataRef:
                  description: Cloud-config to merge with the generated one
                  properties:
                    configMapRef:
                      properties:
                        key:
                          minLength: 1
                          type: string
                        name:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - name
                        - key
                      type: object
                    secretRef:
                      properties:
                        key:
                          minLength: 1
                          type: string
                        name:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - name
                        - key
                      type: object
                  type: object
                downloadURL:
                  description: Where to get k0s instead of its release
                  type: string
                files:
                  items:
                    properties:
                      content:
                        type: string
                      contentFrom:
                        properties:
                          configMapRef:
                            properties:
                              key:
                                minLength: 1
                                type: string
                              name:
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                              - name
                              - key
                            type: object
                          secretRef:
                            properties:
                              key:
                                minLength: 1
                                type: string
                              name:
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                              - name
                              - key
                            type: object
                        type: object
                      path:
                        pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                        type: string
                      permissions:
                        type: string
                    required:
                      - path
                    type: object
                  type: array
                ignition:
                  description: Not supported
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                k0s:
                  description: k0s's ClusterConfig
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                k0sInstallDir:
                  description: The folder of the k0s binary
                  pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                  type: string
                postK0sCommands:
                  description: The v1beta2 name of postStartCommands
                  items:
                    type: string
                  type: array
                postStartCommands:
                  description: Shell commands to run once k0s is up
                  items:
                    type: string
                  type: array
                preInstalledK0s:
                  description: The machine has k0s already
                  type: boolean
                preK0sCommands:
                  description: The v1beta2 name of preStartCommands
                  items:
                    type: string
                  type: array
                preStartCommands:
                  description: Shell commands to run before k0s is downloaded
                  items:
                    type: string
                  type: array
                provisioner:
                  description: Only cloud-config on Linux is supported
                  properties:
                    customUserDataRef:
                      properties:
                        configMapRef:
                          properties:
                            key:
                              minLength: 1
                              type: string
                            name:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                            - key
                          type: object
                        secretRef:
                          properties:
                            key:
                              minLength: 1
                              type: string
                            name:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                            - key
                          type: object
                      type: object
                    ignition:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    platform:
                      enum:
                        - linux
                        - windows
                      type: string
                    type:
                      enum:
                        - cloud-config
                        - ignition
                        - powershell
                        - powershell-xml
                      type: string
                  type: object
                secretMetadata:
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      type: object
                  type: object
                tunneling:
                  properties:
                    enabled:
                      default: false
                      type: boolean
                    mode:
                      default: tunnel
                      enum:
                        - tunnel
                        - proxy
                      type: string
                    serverAddress:
                      description: "Default: the address of one of the management cluster's nodes"
                      type: string
                    serverNodePort:
                      default: 31700
                      description: Where the frp client connects
                      maximum: 65535
                      minimum: 1
                      type: integer
                    tunnelingNodePort:
                      default: 31443
                      description: Where kubectl connects
                      maximum: 65535
                      minimum: 1
                      type: integer
                  type: object
                useSystemHostname:
                  default: false
                  description: Name the node after its host, not its Machine
                  type: boolean
                version:
                  description: "Default: the Machine's, else the latest stable release"
                  type: string
                workingDir:
                  description: The folder of the join token and k0s.yaml
                  pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                  type: string
              type: object
            status:
              properties:
                conditions:
                  items:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      reason:
                        type: string
                      severity:
                        type: string
                      status:
                        type: string
                      type:
                        type: string
                    required:
                      - type
                      - status
                      - lastTransitionTime
                    type: object
                  type: array
                dataSecretName:
                  type: string
                initialization:
                  properties:
                    dataSecretCreated:
                      type: boolean
                  type: object
                ready:
                  type: boolean
              type: object
          type: object
      served: true
      storage: false
      subresources:
        status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
  name: k0sworkerconfigs.bootstrap.cluster.x-k8s.io
spec:
  group: bootstrap.cluster.x-k8s.io
  names:
    categories:
      - cluster-api
    kind: K0sWorkerConfig
    listKind: K0sWorkerConfigList
    plural: k0sworkerconfigs
    singular: k0sworkerconfig
  scope: Namespaced
  versions:
    - additionalPrinterColumns:
        - jsonPath: .status.ready
          name: Ready
          type: boolean
        - jsonPath: .status.conditions[?(@.type=="Ready")].reason
          name: Reason
          type: string
        - jsonPath: .metadata.creationTimestamp
          name: Age
          type: date
      name: v1beta1
      schema:
        openAPIV3Schema:
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              properties:
                args:
                  description: Flags for `k0s install`
                  items:
                    type: string
                  type: array
                customUserDataRef:
                  description: Cloud-config to merge with the generated one
                  properties:
                    configMapRef:
                      properties:
                        key:
                          minLength: 1
                          type: string
                        name:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - name
                        - key
                      type: object
                    secretRef:
                      properties:
                        key:
                          minLength: 1
                          type: string
                        name:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - name
                        - key
                      type: object
                  type: object
                downloadURL:
                  description: Where to get k0s instead of its release
                  type: string
                files:
                  items:
                    properties:
                      content:
                        type: string
                      contentFrom:
                        properties:
                          configMapRef:
                            properties:
                              key:
                                minLength: 1
                                type: string
                              name:
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                              - name
                              - key
                            type: object
                          secretRef:
                            properties:
                              key:
                                minLength: 1
                                type: string
                              name:
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                              - name
                              - key
                            type: object
                        type: object
                      path:
                        pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                        type: string
                      permissions:
                        type: string
                    required:
                      - path
                    type: object
                  type: array
                ignition:
                  description: Not supported
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                k0sInstallDir:
                  description: The folder of the k0s binary
                  pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                  type: string
                postK0sCommands:
                  description: The v1beta2 name of postStartCommands
                  items:
                    type: string
                  type: array
                postStartCommands:
                  description: Shell commands to run once k0s is up
                  items:
                    type: string
                  type: array
                preInstalledK0s:
                  description: The machine has k0s already
                  type: boolean
                preK0sCommands:
                  description: The v1beta2 name of preStartCommands
                  items:
                    type: string
                  type: array
                preStartCommands:
                  description: Shell commands to run before k0s is downloaded
                  items:
                    type: string
                  type: array
                provisioner:
                  description: Only cloud-config on Linux is supported
                  properties:
                    customUserDataRef:
                      properties:
                        configMapRef:
                          properties:
                            key:
                              minLength: 1
                              type: string
                            name:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                            - key
                          type: object
                        secretRef:
                          properties:
                            key:
                              minLength: 1
                              type: string
                            name:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                            - key
                          type: object
                      type: object
                    ignition:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    platform:
                      enum:
                        - linux
                        - windows
                      type: string
                    type:
                      enum:
                        - cloud-config
                        - ignition
                        - powershell
                        - powershell-xml
                      type: string
                  type: object
                secretMetadata:
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      type: object
                  type: object
                useSystemHostname:
                  default: false
                  description: Name the node after its host, not its Machine
                  type: boolean
                version:
                  description: "Default: the Machine's, else the latest stable release"
                  type: string
                workingDir:
                  description: The folder of the join token and k0s.yaml
                  pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                  type: string
              type: object
            status:
              properties:
                conditions:
                  items:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      reason:
                        type: string
                      severity:
                        type: string
                      status:
                        type: string
                      type:
                        type: string
                    required:
                      - type
                      - status
                      - lastTransitionTime
                    type: object
                  type: array
                dataSecretName:
                  type: string
                initialization:
                  properties:
                    dataSecretCreated:
                      type: boolean
                  type: object
                ready:
                  type: boolean
              type: object
          type: object
      served: true
      storage: true
      subresources:
        status: {}
    - additionalPrinterColumns:
        - jsonPath: .status.ready
          name: Ready
          type: boolean
        - jsonPath: .status.conditions[?(@.type=="Ready")].reason
          name: Reason
          type: string
        - jsonPath: .metadata.creationTimestamp
          name: Age
          type: date
      name: v1beta2
      schema:
        openAPIV3Schema:
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              properties:
                args:
                  description: Flags for `k0s install`
                  items:
                    type: string
                  type: array
                customUserDataRef:
                  description: Cloud-config to merge with the generated one
                  properties:
                    configMapRef:
                      properties:
                        key:
                          minLength: 1
                          type: string
                        name:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - name
                        - key
                      type: object
                    secretRef:
                      properties:
                        key:
                          minLength: 1
                          type: string
                        name:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                        - name
                        - key
                      type: object
                  type: object
                downloadURL:
                  description: Where to get k0s instead of its release
                  type: string
                files:
                  items:
                    properties:
                      content:
                        type: string
                      contentFrom:
                        properties:
                          configMapRef:
                            properties:
                              key:
                                minLength: 1
                                type: string
                              name:
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                              - name
                              - key
                            type: object
                          secretRef:
                            properties:
                              key:
                                minLength: 1
                                type: string
                              name:
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                              - name
                              - key
                            type: object
                        type: object
                      path:
                        pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                        type: string
                      permissions:
                        type: string
                    required:
                      - path
                    type: object
                  type: array
                ignition:
                  description: Not supported
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                k0sInstallDir:
                  description: The folder of the k0s binary
                  pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                  type: string
                postK0sCommands:
                  description: The v1beta2 name of postStartCommands
                  items:
                    type: string
                  type: array
                postStartCommands:
                  description: Shell commands to run once k0s is up
                  items:
                    type: string
                  type: array
                preInstalledK0s:
                  description: The machine has k0s already
                  type: boolean
                preK0sCommands:
                  description: The v1beta2 name of preStartCommands
                  items:
                    type: string
                  type: array
                preStartCommands:
                  description: Shell commands to run before k0s is downloaded
                  items:
                    type: string
                  type: array
                provisioner:
                  description: Only cloud-config on Linux is supported
                  properties:
                    customUserDataRef:
                      properties:
                        configMapRef:
                          properties:
                            key:
                              minLength: 1
                              type: string
                            name:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                            - key
                          type: object
                        secretRef:
                          properties:
                            key:
                              minLength: 1
                              type: string
                            name:
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                          required:
                            - name
                            - key
                          type: object
                      type: object
                    ignition:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    platform:
                      enum:
                        - linux
                        - windows
                      type: string
                    type:
                      enum:
                        - cloud-config
                        - ignition
                        - powershell
                        - powershell-xml
                      type: string
                  type: object
                secretMetadata:
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      type: object
                  type: object
                useSystemHostname:
                  default: false
                  description: Name the node after its host, not its Machine
                  type: boolean
                version:
                  description: "Default: the Machine's, else the latest stable release"
                  type: string
                workingDir:
                  description: The folder of the join token and k0s.yaml
                  pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                  type: string
              type: object
            status:
              properties:
                conditions:
                  items:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      reason:
                        type: string
                      severity:
                        type: string
                      status:
                        type: string
                      type:
                        type: string
                    required:
                      - type
                      - status
                      - lastTransitionTime
                    type: object
                  type: array
                dataSecretName:
                  type: string
                initialization:
                  properties:
                    dataSecretCreated:
                      type: boolean
                  type: object
                ready:
                  type: boolean
              type: object
          type: object
      served: true
      storage: false
      subresources:
        status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
  name: k0sworkerconfigtemplates.bootstrap.cluster.x-k8s.io
spec:
  group: bootstrap.cluster.x-k8s.io
  names:
    categories:
      - cluster-api
    kind: K0sWorkerConfigTemplate
    listKind: K0sWorkerConfigTemplateList
    plural: k0sworkerconfigtemplates
    singular: k0sworkerconfigtemplate
  scope: Namespaced
  versions:
    - name: v1beta1
      schema:
        openAPIV3Schema:
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              properties:
                template:
                  properties:
                    metadata:
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          type: object
                        finalizers:
                          items:
                            type: string
                          type: array
                        labels:
                          additionalProperties:
                            type: string
                          type: object
                        name:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        namespace:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      type: object
                    spec:
                      properties:
                        args:
                          description: Flags for `k0s install`
                          items:
                            type: string
                          type: array
                        customUserDataRef:
                          description: Cloud-config to merge with the generated one
                          properties:
                            configMapRef:
                              properties:
                                key:
                                  minLength: 1
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                  type: string
                              required:
                                - name
                                - key
                              type: object
                            secretRef:
                              properties:
                                key:
                                  minLength: 1
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                  type: string
                              required:
                                - name
                                - key
                              type: object
                          type: object
                        downloadURL:
                          description: Where to get k0s instead of its release
                          type: string
                        files:
                          items:
                            properties:
                              content:
                                type: string
                              contentFrom:
                                properties:
                                  configMapRef:
                                    properties:
                                      key:
                                        minLength: 1
                                        type: string
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                        type: string
                                    required:
                                      - name
                                      - key
                                    type: object
                                  secretRef:
                                    properties:
                                      key:
                                        minLength: 1
                                        type: string
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                        type: string
                                    required:
                                      - name
                                      - key
                                    type: object
                                type: object
                              path:
                                pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                                type: string
                              permissions:
                                type: string
                            required:
                              - path
                            type: object
                          type: array
                        ignition:
                          description: Not supported
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        k0sInstallDir:
                          description: The folder of the k0s binary
                          pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                          type: string
                        postK0sCommands:
                          description: The v1beta2 name of postStartCommands
                          items:
                            type: string
                          type: array
                        postStartCommands:
                          description: Shell commands to run once k0s is up
                          items:
                            type: string
                          type: array
                        preInstalledK0s:
                          description: The machine has k0s already
                          type: boolean
                        preK0sCommands:
                          description: The v1beta2 name of preStartCommands
                          items:
                            type: string
                          type: array
                        preStartCommands:
                          description: Shell commands to run before k0s is downloaded
                          items:
                            type: string
                          type: array
                        provisioner:
                          description: Only cloud-config on Linux is supported
                          properties:
                            customUserDataRef:
                              properties:
                                configMapRef:
                                  properties:
                                    key:
                                      minLength: 1
                                      type: string
                                    name:
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                      type: string
                                  required:
                                    - name
                                    - key
                                  type: object
                                secretRef:
                                  properties:
                                    key:
                                      minLength: 1
                                      type: string
                                    name:
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                      type: string
                                  required:
                                    - name
                                    - key
                                  type: object
                              type: object
                            ignition:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            platform:
                              enum:
                                - linux
                                - windows
                              type: string
                            type:
                              enum:
                                - cloud-config
                                - ignition
                                - powershell
                                - powershell-xml
                              type: string
                          type: object
                        secretMetadata:
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              type: object
                            labels:
                              additionalProperties:
                                type: string
                              type: object
                          type: object
                        useSystemHostname:
                          default: false
                          description: Name the node after its host, not its Machine
                          type: boolean
                        version:
                          description: "Default: the Machine's, else the latest stable release"
                          type: string
                        workingDir:
                          description: The folder of the join token and k0s.yaml
                          pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                          type: string
                      type: object
                  type: object
              type: object
          type: object
      served: true
      storage: true
    - name: v1beta2
      schema:
        openAPIV3Schema:
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              properties:
                template:
                  properties:
                    metadata:
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          type: object
                        finalizers:
                          items:
                            type: string
                          type: array
                        labels:
                          additionalProperties:
                            type: string
                          type: object
                        name:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        namespace:
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      type: object
                    spec:
                      properties:
                        args:
                          description: Flags for `k0s install`
                          items:
                            type: string
                          type: array
                        customUserDataRef:
                          description: Cloud-config to merge with the generated one
                          properties:
                            configMapRef:
                              properties:
                                key:
                                  minLength: 1
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                  type: string
                              required:
                                - name
                                - key
                              type: object
                            secretRef:
                              properties:
                                key:
                                  minLength: 1
                                  type: string
                                name:
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                  type: string
                              required:
                                - name
                                - key
                              type: object
                          type: object
                        downloadURL:
                          description: Where to get k0s instead of its release
                          type: string
                        files:
                          items:
                            properties:
                              content:
                                type: string
                              contentFrom:
                                properties:
                                  configMapRef:
                                    properties:
                                      key:
                                        minLength: 1
                                        type: string
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                        type: string
                                    required:
                                      - name
                                      - key
                                    type: object
                                  secretRef:
                                    properties:
                                      key:
                                        minLength: 1
                                        type: string
                                      name:
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                        type: string
                                    required:
                                      - name
                                      - key
                                    type: object
                                type: object
                              path:
                                pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                                type: string
                              permissions:
                                type: string
                            required:
                              - path
                            type: object
                          type: array
                        ignition:
                          description: Not supported
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        k0sInstallDir:
                          description: The folder of the k0s binary
                          pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                          type: string
                        postK0sCommands:
                          description: The v1beta2 name of postStartCommands
                          items:
                            type: string
                          type: array
                        postStartCommands:
                          description: Shell commands to run once k0s is up
                          items:
                            type: string
                          type: array
                        preInstalledK0s:
                          description: The machine has k0s already
                          type: boolean
                        preK0sCommands:
                          description: The v1beta2 name of preStartCommands
                          items:
                            type: string
                          type: array
                        preStartCommands:
                          description: Shell commands to run before k0s is downloaded
                          items:
                            type: string
                          type: array
                        provisioner:
                          description: Only cloud-config on Linux is supported
                          properties:
                            customUserDataRef:
                              properties:
                                configMapRef:
                                  properties:
                                    key:
                                      minLength: 1
                                      type: string
                                    name:
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                      type: string
                                  required:
                                    - name
                                    - key
                                  type: object
                                secretRef:
                                  properties:
                                    key:
                                      minLength: 1
                                      type: string
                                    name:
                                      maxLength: 253
                                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                      type: string
                                  required:
                                    - name
                                    - key
                                  type: object
                              type: object
                            ignition:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            platform:
                              enum:
                                - linux
                                - windows
                              type: string
                            type:
                              enum:
                                - cloud-config
                                - ignition
                                - powershell
                                - powershell-xml
                              type: string
                          type: object
                        secretMetadata:
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              type: object
                            labels:
                              additionalProperties:
                                type: string
                              type: object
                          type: object
                        useSystemHostname:
                          default: false
                          description: Name the node after its host, not its Machine
                          type: boolean
                        version:
                          description: "Default: the Machine's, else the latest stable release"
                          type: string
                        workingDir:
                          description: The folder of the join token and k0s.yaml
                          pattern: ^\/[^\x00-\x1f\x7f-\x9f]*$
                          type: string
                      type: object
                  type: object
              type: object
          type: object
      served: true
      storage: false
