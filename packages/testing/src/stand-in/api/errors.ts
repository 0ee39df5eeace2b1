const CODES = {
  BadRequest: 400,
  Unauthorized: 401,
  Forbidden: 403,
  NotFound: 404,
  AlreadyExists: 409,
  Conflict: 409,
  UnsupportedMediaType: 415,
  Invalid: 422,
  InternalError: 500,
};

type Reason = keyof typeof CODES;

/** A Kubernetes `Status` of failure. */
export class ApiError extends Error {
  readonly reason: Reason;
  readonly code: number;

  constructor(reason: Reason, message: string) {
    super(message);
    this.reason = reason;
    this.code = CODES[reason];
  }
}

export function hasReason(error: unknown, reason: Reason): boolean {
  return error instanceof ApiError && error.reason === reason;
}

/** For `.catch`: turns one kind of failure into `undefined`. */
export function ignoring(reason: Reason): (error: unknown) => undefined {
  return (error) => {
    if (!hasReason(error, reason)) throw error;
  };
}
