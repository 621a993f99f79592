import { useMutation } from '@tanstack/react-query';
import { type LucideIcon, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Button } from './button.tsx';
import { Failure } from './notices.tsx';

interface DialogProps {
  readonly title: string;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog ref={dialog} className="panel" aria-label={title} onClose={onClose}>
      <div className="stack">
        <h2>{title}</h2>
        {children}
      </div>
    </dialog>
  );
}

interface ConfirmedProps {
  readonly action: string;
  readonly icon: LucideIcon;
  readonly question: string;
  /** What is lost, and what stays. */
  readonly children: ReactNode;
  readonly perform: () => Promise<unknown>;
}

/** A button that asks before it does what cannot be undone. */
export function Confirmed({ action, icon, question, children, perform }: ConfirmedProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const doing = useMutation({ mutationFn: perform, onSuccess: () => setAsking(false) });
  const close = (): void => {
    setAsking(false);
    doing.reset();
  };
  return (
    <>
      <Button icon={icon} onClick={() => setAsking(true)}>
        {action}
      </Button>
      {asking && (
        <Dialog title={question} onClose={close}>
          {children}
          {doing.error && <Failure error={doing.error} />}
          <div className="row">
            <span className="push" />
            <Button onClick={close}>Cancel</Button>
            <Button look="danger" busy={doing.isPending} onClick={() => doing.mutate()}>
              {action}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}

export function DeleteButton({
  what,
  ...rest
}: { readonly what: string } & Pick<ConfirmedProps, 'children' | 'perform'>): ReactNode {
  return <Confirmed action="Delete" icon={Trash2} question={`Delete ${what}?`} {...rest} />;
}
