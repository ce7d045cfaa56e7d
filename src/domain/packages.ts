import { z } from 'zod';

export const ecosystemSchema = z.enum(['npm', 'pypi', 'cargo', 'go', 'maven', 'gem']);
export type Ecosystem = z.infer<typeof ecosystemSchema>;
