import inspector from './index';

class Session extends inspector.Session {
  override post(method: unknown, parameters?: unknown): Promise<object> {
    return new Promise((resolve, reject) =>
      super.post(method, parameters, (error: Error | null, result: object) =>
        error ? reject(error) : resolve(result),
      ),
    );
  }
}

export default { ...inspector, Session };
