import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { queries } from './api/queries.ts';
import { App } from './app/app.tsx';
import './main.css';

createRoot(document.getElementById('console')!).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
