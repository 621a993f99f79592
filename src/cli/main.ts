import { program } from './program.ts';
import { reportFailure } from './report-error.ts';

void program().parseAsync().catch(reportFailure);
