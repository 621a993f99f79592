import { Check, Copy, LoaderCircle, type LucideIcon } from 'lucide-react';
import { type ButtonHTMLAttributes, type ReactNode, useState } from 'react';

interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  readonly icon?: LucideIcon;
  readonly look?: 'primary' | 'danger' | 'quiet';
  readonly busy?: boolean;
}

/** Without children, its `title` is its name. */
export function Button({ icon: Icon, look, busy, disabled, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button ${look ?? ''} ${children ? '' : 'icon-only'}`}
      aria-label={children ? undefined : rest.title}
      disabled={disabled || busy}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function Spinner(): ReactNode {
  return <LoaderCircle className="spinner" />;
}

export function CopyButton({ text }: { readonly text: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  // Browsers give the clipboard only to pages on loopback or HTTPS.
  if (!isSecureContext) return null;
  return (
    <Button
      look="quiet"
      icon={copied ? Check : Copy}
      title="Copy"
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
      onPointerLeave={() => setCopied(false)}
    />
  );
}
