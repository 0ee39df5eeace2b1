import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

const foundations = ['secrets', 'config', 'transport', 'drift'];
const pluginApi = [...foundations, 'engine', 'plugin-kit'];
const mayImport = {
  secrets: [],
  config: ['secrets'],
  transport: ['secrets'],
  drift: ['secrets'],
  engine: foundations,
  'plugin-kit': [...foundations, 'engine'],
  bootstrap: pluginApi,
  ionos: pluginApi,
  testing: pluginApi,
  app: ['*'],
};

export default defineConfig(
  { ignores: ['**/dist/', '.nx/', '.sandbox/'] },
  typescript.configs.strict,
  {
    plugins: { '@nx': nx },
    rules: {
      '@nx/enforce-module-boundaries': [
        'error',
        {
          checkDynamicDependenciesExceptions: ['@k0sway/.*'],
          depConstraints: Object.entries(mayImport).map(([sourceTag, onlyDependOnLibsWithTags]) => ({
            sourceTag,
            onlyDependOnLibsWithTags,
          })),
        },
      ],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['**/src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      'no-console': 'error',
    },
  },
  {
    files: ['**/test/**/*.ts', 'apps/e2e/support/*.ts'],
    rules: {
      '@typescript-eslint/no-non-null-assertion': 'off',
      'no-restricted-syntax': [
        'error',
        {
          selector: 'ExpressionStatement > CallExpression[callee.object.name="fc"]',
          message: 'A property that is not awaited asserts nothing.',
        },
      ],
    },
  },
);
