import { notFound } from "./api/errors";

export interface Project {
  readonly id: string;
  readonly number: string;
  /** Limits by metric. Lower one to fill it. */
  readonly quotas: Record<string, number>;
  /** APIs that are switched off, such as `compute`. */
  readonly disabledApis: Set<string>;
}

const FIRST_NUMBER = 482_910_375_001;

export class Projects {
  private readonly all: Project[] = [];

  add(id: string): Project {
    const project = {
      id,
      number: String(FIRST_NUMBER + this.all.length),
      quotas: { SSL_CERTIFICATES: 100 },
      disabledApis: new Set<string>(),
    };
    this.all.push(project);
    return project;
  }

  find(idOrNumber: string): Project | undefined {
    return this.all.find(({ id, number }) => idOrNumber === id || idOrNumber === number);
  }

  get(idOrNumber: string): Project {
    const project = this.find(idOrNumber);
    if (!project) throw notFound(`projects/${idOrNumber}`);
    return project;
  }
}
