// Applies deploy/kubernetes to a real API server. There is no kubelet, so no pod runs.
'use strict';
const assert = require('node:assert/strict');
const { localhost } = require('../support/certificates.cjs');
const { scratch, test } = require('../support/harness.cjs');
const { eventually, startProgram } = require('../support/service.cjs');
const { ROOT, run } = require('./support.cjs');

const folder = scratch({ tokens: 'secret,admin,1,system:masters\n' });
const flags = (values) => Object.entries(values).map(([name, value]) => `--${name}=${value}`);
const access = flags({ server: 'https://127.0.0.1:6443', token: 'secret', 'cache-dir': folder });
const kubectl = (words, input) =>
  run('kubectl', [...access, '--insecure-skip-tls-verify', ...words.split(' ')], {
    input,
    cwd: ROOT,
  });

test('the manifests pass strict validation and the restricted pod policy', async () => {
  await using _store = startProgram('etcd', ['--data-dir', `${folder}/etcd`, '--unsafe-no-fsync']);
  await using server = startProgram(
    'kube-apiserver',
    flags({
      'etcd-servers': 'http://127.0.0.1:2379',
      'bind-address': '127.0.0.1',
      'advertise-address': '10.0.0.1',
      'cert-dir': folder,
      'token-auth-file': `${folder}/tokens`,
      'service-account-issuer': 'https://localhost',
      'service-account-key-file': localhost.certFile,
      'service-account-signing-key-file': localhost.keyFile,
    }),
  );
  await server.until(/Serving securely/);
  const label = 'label namespace default pod-security.kubernetes.io/warn=restricted';
  await eventually(() => Promise.try(kubectl, label).catch(() => false));

  const apply = 'apply --validate=strict --warnings-as-errors -f';
  assert.equal(kubectl(`${apply} deploy/kubernetes`).match(/ created/g).length, 5);
  const deployment = kubectl('get deployment app -o json');
  assert.throws(
    () => kubectl(`${apply} -`, deployment.replaceAll('livenessProbe', 'liveProbe')),
    /liveProbe/,
  );

  const { terminationGracePeriodSeconds, containers } = JSON.parse(deployment).spec.template.spec;
  const [{ command, lifecycle }] = containers;
  const drainSeconds = /--kill-timeout=(\d+)/.exec(command)[1] / 1000;
  assert.ok(lifecycle.preStop.sleep.seconds + drainSeconds < terminationGracePeriodSeconds);
});
