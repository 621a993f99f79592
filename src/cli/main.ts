import { program } from './program.ts';
import { reportFailure } from './report-error.ts';

await program().parseAsync().catch(reportFailure);
