import inspector from './index';

class Session extends inspector.Session {
  override post(method: unknown): Promise<never> {
    return new Promise((_, reject) => super.post(method, reject));
  }
}

export default { ...inspector, Session };
