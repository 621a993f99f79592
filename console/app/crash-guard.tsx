import { Component, type ReactNode } from 'react';
import { Notice } from '../ui/notices.tsx';

/** Keeps a bug in one page from blanking the whole console. */
export class CrashGuard extends Component<{ readonly children: ReactNode }, { readonly error?: Error }> {
  override state: { readonly error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <div className="page">
        <Notice tone="bad">This page met a bug in the console: {error.message}. Reload it to go on.</Notice>
      </div>
    );
  }
}
