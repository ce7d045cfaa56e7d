/** Whoever runs a morning's command. */
export interface User {
  tell(line: string): void;
  /** Shows what is about to be done, and throws a `Refusal` unless they agree. */
  confirm(plan: string[], question: string): Promise<void>;
}
